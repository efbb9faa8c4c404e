"""What each rule's script runs: settings and folders in, one folder out."""
