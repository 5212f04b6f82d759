// Which facts supported this answer?
// $id: the answer's id.
// `weight` is the share the model gave a fact, and `effect` how far the answer's probability falls without it.
// `sources` are those the fact had when the answer was given. An answer with no support gives no rows.
MATCH (a:Answer {id: $id})-[r:SUPPORTED_BY]->(f:Fact)
MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept)
RETURN a.id AS answer_id, a.question AS question, a.text AS answer, r.rank AS rank,
       f.id AS fact_id, s.name AS subject, f.relation AS relation, t.name AS target,
       r.weight AS weight, r.effect AS effect, r.word AS word, r.sources AS sources, f.retracted AS retracted
ORDER BY rank, fact_id
