"""Images, folders and zips, read into `Drawings`."""
