"""From an image file to region features and a scene graph."""
