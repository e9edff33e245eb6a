"""The log formats that baremo reads. `detect.py` lists them."""
