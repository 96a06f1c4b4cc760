@rem Runs OSS Desktop on its bundled Python.
@"%~dp0runtime\python.exe" -I -X utf8 "%~dp0runtime\shipped\start.py" %*
