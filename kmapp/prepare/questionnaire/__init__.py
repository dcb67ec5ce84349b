"""What a survey's labels and layout say: its questions, their scales, and the batteries that they form."""
