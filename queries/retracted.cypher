// Which answers rested on a fact that has since been retracted?
// $limit = 1000: the most rows to give, newest first.
// A fact is retracted when a user removes it, or when its last source is unloaded.
MATCH (s:Concept)<-[:SUBJECT]-(f:Fact)-[:TARGET]->(t:Concept)
WHERE f.retracted
WITH f, s.name AS subject, t.name AS target
MATCH (a:Answer)-[r:SUPPORTED_BY]->(f)
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer, r.rank AS rank,
       f.id AS fact_id, subject, f.relation AS relation, target,
       r.weight AS weight, r.effect AS effect, f.retracted AS retracted
ORDER BY created DESC, answer_id, rank
LIMIT $limit
