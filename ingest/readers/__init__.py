"""One reader a source. Each turns a file into batches of triples, spelled as the source spells them."""
