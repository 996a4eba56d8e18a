"""The HTTP service and its page: a thin layer over the public functions of `osama`."""
