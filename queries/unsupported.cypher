// Which answers rested on no fact?
// $limit = 1000: the most rows to give, newest first.
MATCH (a:Answer)
WHERE NOT EXISTS { MATCH (a)-[:SUPPORTED_BY]->(:Fact) }
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer,
       a.confidence AS confidence, a.model AS model
ORDER BY created DESC, answer_id
LIMIT $limit
