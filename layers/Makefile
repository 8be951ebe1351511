# `sam build` calls build-NAME for each layer in template.yaml, in a scratch folder, and sets ARTIFACTS_DIR.
# This must work with the make 3.81 of macOS, and with cmd.exe as the shell. `$(dir)` would split a path at its spaces.
PROJECT := $(subst Makefile|,..,$(strip $(MAKEFILE_LIST))|)
ifeq ($(OS),Windows_NT)
PYTHON_313 ?= py -3.13
SEPARATOR := ;
else
PYTHON_313 ?= python3.13
SEPARATOR := :
endif
# With one hash seed the same sources give the same bytes, and SAM uploads only the layers that changed.
export PYTHONHASHSEED := 0
export PYTHONPATH := $(PROJECT)$(SEPARATOR)$(PROJECT)/shared$(SEPARATOR).tools
export SITEGAUGE_FINGERPRINTS := $(ARTIFACTS_DIR)/fingerprints
PYTHON := $(PYTHON_313) -B
INSTALL_TOOLS := $(PYTHON_313) -m pip install --quiet --disable-pip-version-check --require-hashes --target .tools -r

build-DependenciesLayer:
	$(PYTHON) -m layers.dependencies "$(ARTIFACTS_DIR)"

build-LibraryLayer:
	$(PYTHON) -m layers.library "$(ARTIFACTS_DIR)"

build-AppriseLayer:
	$(PYTHON) -m layers.notifications "$(ARTIFACTS_DIR)"

build-BrowserLayer:
	$(INSTALL_TOOLS) "$(PROJECT)/layers/tools.txt"
	$(PYTHON) -m layers.browser "$(ARTIFACTS_DIR)"

build-LighthouseLayer:
	$(INSTALL_TOOLS) "$(PROJECT)/layers/tools.txt"
	$(PYTHON) -m layers.lighthouse "$(ARTIFACTS_DIR)"

build-FingerprintsLayer:
	$(INSTALL_TOOLS) "$(PROJECT)/requirements/run.txt" --no-compile
	$(PYTHON) -m sitegauge fingerprints add wappalyzer
