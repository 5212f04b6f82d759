// Which short chains of live facts join two concepts?
// $from: the concept to start at.
// $to: the concept to reach.
// $limit = 5: the most chains of each length to give, heaviest first.
// A chain has one, two or three facts, followed in either direction, and weighs what they weigh together.
// The embedded engine has no shortestPath(), so each length is written out. Each WITH fixes the order of its joins.
MATCH (:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(:Concept {name: $to})
WHERE $from <> $to AND NOT f.retracted
MATCH (l:Load {status: 'complete'}) WHERE f.origins CONTAINS l.id
RETURN DISTINCT 1 AS hops, [f.text] AS facts, f.id AS fact_ids, f.weight AS weight
ORDER BY weight DESC, fact_ids LIMIT $limit

UNION ALL
MATCH (:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(b:Concept)
WHERE $from <> $to AND b.name <> $from AND b.name <> $to AND NOT f.retracted
WITH f, b
MATCH (b)<-[:SUBJECT|TARGET]-(g:Fact)-[:SUBJECT|TARGET]->(:Concept {name: $to})
WHERE NOT g.retracted
WITH f, g
MATCH (l:Load {status: 'complete'}) WHERE f.origins CONTAINS l.id
WITH DISTINCT f.id + ' ' + g.id AS ids, f.text AS first, g.text AS second, f.weight + g.weight AS sum, g.origins AS go
MATCH (l:Load {status: 'complete'}) WHERE go CONTAINS l.id
RETURN DISTINCT 2 AS hops, [first, second] AS facts, ids AS fact_ids, sum AS weight
ORDER BY weight DESC, fact_ids LIMIT $limit

UNION ALL
MATCH (:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(b:Concept)
WHERE $from <> $to AND b.name <> $from AND b.name <> $to AND NOT f.retracted
WITH f.id AS ids, f.text AS first, f.weight AS sum, f.origins AS fo, b
MATCH (b)<-[:SUBJECT|TARGET]-(g:Fact)
WHERE NOT g.retracted
WITH ids, first, sum, fo, b.name AS via, g
MATCH (g)-[:SUBJECT|TARGET]->(c:Concept)
WHERE c.name <> via AND c.name <> $from AND c.name <> $to
WITH ids + ' ' + g.id AS ids, first, g.text AS second, sum + g.weight AS sum, fo, g.origins AS go, c
MATCH (c)<-[:SUBJECT|TARGET]-(h:Fact)-[:SUBJECT|TARGET]->(:Concept {name: $to})
WHERE NOT h.retracted
WITH ids + ' ' + h.id AS ids, first, second, h.text AS third, sum + h.weight AS sum, fo, go, h.origins AS ho
MATCH (l:Load {status: 'complete'}) WHERE fo CONTAINS l.id
WITH DISTINCT ids, first, second, third, sum, go, ho
MATCH (l:Load {status: 'complete'}) WHERE go CONTAINS l.id
WITH DISTINCT ids, first, second, third, sum, ho
MATCH (l:Load {status: 'complete'}) WHERE ho CONTAINS l.id
RETURN DISTINCT 3 AS hops, [first, second, third] AS facts, ids AS fact_ids, sum AS weight
ORDER BY weight DESC, fact_ids LIMIT $limit
