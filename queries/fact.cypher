// Which answers relied on this fact?
// $id: the fact's id.
// $limit = 1000: the most rows to give, newest first.
MATCH (a:Answer)-[r:SUPPORTED_BY]->(f:Fact {id: $id})
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer,
       f.id AS fact_id, r.rank AS rank, r.weight AS weight, r.effect AS effect
ORDER BY created DESC, answer_id
LIMIT $limit
