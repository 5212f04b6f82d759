from reasoning.inputs.cache import KEPT, cached


def test_each_key_is_computed_once_and_old_revisions_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("KBVQA_CACHE", str(tmp_path))
    computed = []

    def shout(words):
        computed.extend(words)
        return [word.upper() for word in words]

    assert cached("loud-first", ["a", "b", "a"], str, shout) == ["A", "B", "A"]
    assert cached("loud-first", ["c", "b"], str, shout) == ["C", "B"]
    assert computed == ["a", "b", "c"]
    for revision in range(KEPT + 2):
        cached(f"loud-{revision}", ["a"], str, shout)
    assert len(list(tmp_path.rglob("loud-*.sqlite"))) == KEPT
