// Which files have been loaded?
// $limit = 1000: the most rows to give.
// Only a load whose status is `complete` counts. The next change to the facts clears any other away.
MATCH (l:Load)
RETURN l.id AS load_id, l.source AS source, l.file AS file, l.sha256 AS sha256, l.status AS status,
       l.created AS created, l.read AS rows_read
ORDER BY source, file, load_id
LIMIT $limit
