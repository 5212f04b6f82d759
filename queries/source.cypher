// Which answers relied on this source?
// $source: a source's name, such as conceptnet.
// $limit = 1000: the most answers to give, newest first.
// The edge keeps the sources a fact had at the time, so this still works after the source is unloaded.
MATCH (a:Answer)
WHERE EXISTS { MATCH (a)-[r:SUPPORTED_BY]->(:Fact) WHERE $source IN r.sources }
WITH a ORDER BY a.created DESC, a.id LIMIT $limit
// This always matches. OPTIONAL makes the embedded engine start from the few rows at hand.
OPTIONAL MATCH (a)-[r:SUPPORTED_BY]->(f:Fact), (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
WHERE $source IN r.sources
RETURN a.id AS answer_id, a.created AS created, a.question AS question, a.text AS answer, r.rank AS rank,
       f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target,
       r.weight AS weight, r.sources AS sources
ORDER BY created DESC, answer_id, rank
