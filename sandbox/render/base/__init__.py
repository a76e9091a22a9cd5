"""What 2D and 3D drawing share: the rasteriser, views, text and colours."""
