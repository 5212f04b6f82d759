from reasoning.data.folders import Folder
from reasoning.data.scenes import read_clevr_scenes, read_gqa_scenes, read_visual_genome


def test_real_scenes_are_whole(data):
    gqa, genome = (
        read_gqa_scenes(data / "gqa/sample_sceneGraphs.json"),
        read_visual_genome(Folder(data / "visual-genome")),
    )
    assert (len(gqa), len(genome)) == (7, 5)
    for scene in (*gqa.values(), *genome.values()):
        assert len(scene.names) == len(scene.attributes) == len(scene.boxes)
        assert all(0 <= left <= right <= 1 and 0 <= top <= bottom <= 1 for left, top, right, bottom in scene.boxes)
        assert all(max(subject, target) < len(scene.names) for subject, _, target in scene.relations)


def test_clevrs_left_agrees_with_its_boxes(data):
    agree = [
        scene.boxes[subject][0] < scene.boxes[target][2]
        for scene in read_clevr_scenes(data / "clevr/scenes/CLEVR_val_scenes.json").values()
        for subject, predicate, target in scene.relations
        if predicate == "left of"
    ]
    assert sum(agree) > 0.99 * len(agree)
