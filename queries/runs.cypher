// Which evaluation runs have recorded their answers?
// $limit = 100: the most rows to give, newest first.
MATCH (a:Answer)
WHERE a.run IS NOT NULL
RETURN a.run AS run, a.model AS model, min(a.created) AS started, count(*) AS answers,
       count(CASE WHEN a.correct = false THEN 1 END) AS wrong
ORDER BY started DESC, run, model
LIMIT $limit
