"""Principal component analysis for people who must defend a number."""
