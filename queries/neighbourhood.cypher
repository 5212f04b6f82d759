// Which live facts touch this concept?
// $concept: a concept's name, such as cat.
// $limit = 100: the most rows to give, heaviest first.
MATCH (:Concept {name: $concept})<-[:SUBJECT|TARGET]-(f:Fact)
MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
WHERE NOT f.retracted
WITH f, s.name AS subject, t.name AS target
MATCH (l:Load {status: 'complete'}) WHERE f.origins CONTAINS l.id
RETURN DISTINCT f.id AS fact_id, subject, f.relation AS relation, target, f.weight AS weight, f.sources AS sources
ORDER BY weight DESC, fact_id
LIMIT $limit
