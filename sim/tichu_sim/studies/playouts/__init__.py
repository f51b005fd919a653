"""What several studies share: fork a deal at a decision, play each choice on, compare in pairs."""
