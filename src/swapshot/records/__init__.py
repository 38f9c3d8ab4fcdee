"""What the steps are told (specs) and what they leave behind (records). Every other package stands on this one."""
