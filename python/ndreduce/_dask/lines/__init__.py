"""Line kernels, which need all the values of a slice."""
