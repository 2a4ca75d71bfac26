"""Reading web archives: WARC and WACZ files, and the folders of wget and HTTrack. Nothing is requested."""
