// What are the latest answers?
// $limit = 20: the most rows to give.
MATCH (a:Answer)
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer,
       a.confidence AS confidence, a.model AS model, a.image AS image
ORDER BY created DESC, answer_id
LIMIT $limit
