// Which short chains of live facts join two concepts?
// $from: the concept to start at.
// $to: the concept to reach.
// $limit = 10: the most chains of each length to give, heaviest first.
// Chains have one, two or three facts, followed in either direction. The embedded engine has no shortestPath(),
// so each length is written out. A chain is as heavy as its lightest fact.
MATCH (a:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(z:Concept {name: $to})
WHERE a.name <> z.name AND NOT f.retracted
RETURN 1 AS hops, [a.name, z.name] AS concepts, [f.text] AS facts, [f.id] AS fact_ids, f.weight AS weight
ORDER BY weight DESC, f.id LIMIT $limit

UNION ALL
MATCH (a:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(b:Concept),
      (z:Concept {name: $to})<-[:SUBJECT|TARGET]-(g:Fact)-[:SUBJECT|TARGET]->(b)
WHERE a.name <> z.name AND b.name <> a.name AND b.name <> z.name AND NOT (f.retracted OR g.retracted)
RETURN 2 AS hops, [a.name, b.name, z.name] AS concepts, [f.text, g.text] AS facts, [f.id, g.id] AS fact_ids,
       CASE WHEN f.weight < g.weight THEN f.weight ELSE g.weight END AS weight
ORDER BY weight DESC, f.id, g.id LIMIT $limit

UNION ALL
MATCH (a:Concept {name: $from})<-[:SUBJECT|TARGET]-(f:Fact)-[:SUBJECT|TARGET]->(b:Concept)
WHERE $from <> $to AND b.name <> $from AND b.name <> $to AND NOT f.retracted
MATCH (z:Concept {name: $to})<-[:SUBJECT|TARGET]-(h:Fact)-[:SUBJECT|TARGET]->(c:Concept),
      (b)<-[:SUBJECT|TARGET]-(g:Fact)-[:SUBJECT|TARGET]->(c)
WHERE c.name <> $from AND c.name <> $to AND c.name <> b.name AND NOT (g.retracted OR h.retracted)
RETURN 3 AS hops, [a.name, b.name, c.name, z.name] AS concepts, [f.text, g.text, h.text] AS facts,
       [f.id, g.id, h.id] AS fact_ids,
       CASE WHEN f.weight <= g.weight AND f.weight <= h.weight THEN f.weight
            WHEN g.weight <= h.weight THEN g.weight ELSE h.weight END AS weight
ORDER BY weight DESC, f.id, g.id, h.id LIMIT $limit
