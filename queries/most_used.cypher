// Which facts do answers rely on most?
// $limit = 20: the most rows to give.
MATCH (:Answer)-[r:SUPPORTED_BY]->(f:Fact)
WITH f.id AS id, count(*) AS answers, avg(r.weight) AS mean_weight, avg(r.effect) AS mean_effect
ORDER BY answers DESC, id LIMIT $limit
MATCH (f:Fact {id: id})
// This always matches. OPTIONAL makes the embedded engine start from the few rows at hand.
OPTIONAL MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
RETURN f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target,
       answers, mean_weight, mean_effect, f.sources AS sources, f.retracted AS retracted
ORDER BY answers DESC, fact_id
