"""The parts that 2D and 3D drawing share: the frame, the rasteriser, views, text and colours."""
