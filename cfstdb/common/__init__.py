"""What any program needs, and knows nothing of columns: ports, workers and safely written files."""

import time

IMPORTED_AT = time.time()
"""When this process imported cfstdb. A source file that is newer may not be the code in memory."""
