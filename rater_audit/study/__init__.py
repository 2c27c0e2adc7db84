"""What the data mean: a study is proposed once, checked against the data, and then applied."""
