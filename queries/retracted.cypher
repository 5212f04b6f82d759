// Which answers rested on a fact that has since been retracted?
// $limit = 1000: the most rows to give, newest first.
// A fact is retracted when a user removes it, or when its last source is unloaded.
MATCH (a:Answer)-[r:SUPPORTED_BY]->(f:Fact)
WHERE f.retracted
WITH a, r, f ORDER BY a.created DESC, a.id, r.rank LIMIT $limit
MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer, r.rank AS rank,
       f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target,
       r.weight AS weight, r.effect AS effect, f.retracted AS retracted
ORDER BY created DESC, answer_id, rank
