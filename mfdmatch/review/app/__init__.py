"""`mfdmatch review`: a server for this machine alone, and the linking session that it serves."""
