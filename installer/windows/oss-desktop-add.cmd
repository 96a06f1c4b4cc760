@rem Adds plugin wheels or torch.
@"%~dp0runtime\python.exe" -I -X utf8 "%~dp0runtime\shipped\add.py" %*
