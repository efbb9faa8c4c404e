"""Super-resolution networks, their training, and the traditional measures of what they give."""
