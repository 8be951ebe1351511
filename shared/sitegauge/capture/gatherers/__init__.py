"""Each file here adds one part to the capture. Metrics import these files, so they get the network handed in."""
