// Which answers of an evaluation run were wrong, and on which facts did they rest?
// $run: the run's id, as the audit `runs` shows it.
// $limit = 1000: the most answers to give, the most confident first.
// An answer has a row for each fact, or one row with no fact if it had no support.
MATCH (a:Answer)
WHERE a.run = $run AND a.correct = false
WITH a ORDER BY a.confidence DESC, a.id LIMIT $limit
OPTIONAL MATCH (a)-[r:SUPPORTED_BY]->(f:Fact), (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
RETURN a.id AS answer_id, a.question AS question, a.text AS answer, a.expected AS expected,
       a.confidence AS confidence, r.rank AS rank,
       f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target, r.weight AS weight
ORDER BY confidence DESC, answer_id, rank
