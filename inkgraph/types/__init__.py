"""What the layers hand to each other and to users: plain values that do no input or output."""
