// Which image, model and revision of the facts gave this answer?
// $id: the answer's id.
MATCH (a:Answer {id: $id})
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer,
       a.confidence AS confidence, a.unsure AS unsure, a.expected AS expected, a.correct AS correct,
       a.image AS image, a.image_sha256 AS image_sha256, a.model AS model, a.weights_sha256 AS weights_sha256,
       a.run AS run, a.revision AS revision
