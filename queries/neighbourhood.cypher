// Which live facts touch this concept?
// $concept: a concept's name, such as cat.
// $limit = 100: the most rows to give, heaviest first.
MATCH (:Concept {name: $concept})<-[:SUBJECT|TARGET]-(f:Fact), (l:Load {status: 'complete'})
WHERE NOT f.retracted AND f.origins CONTAINS l.id
WITH DISTINCT f
MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
RETURN f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target,
       f.weight AS weight, f.sources AS sources
ORDER BY weight DESC, fact_id
LIMIT $limit
