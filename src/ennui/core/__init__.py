"""What every stage needs: the parameters, the folder, the workers and the error for users."""
