"""What each rule runs: settings and input folders in, one folder out."""
