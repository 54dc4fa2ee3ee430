"""Line kernels along axes."""
