// Which loads gave this fact?
// $id: the fact's id.
// `origins` holds the id of each load with the weight that it gave, like `3fa9c2e17b04=2.5 user=1.0`.
MATCH (f:Fact {id: $id}), (l:Load {status: 'complete'})
WHERE f.origins CONTAINS l.id
RETURN f.id AS fact_id, f.text AS text, l.id AS load_id, l.source AS source, l.file AS file, l.sha256 AS sha256
ORDER BY source, file, load_id
