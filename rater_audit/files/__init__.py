"""Table files of any supported format, read into one `Table`."""
