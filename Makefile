# The front door. Meson does the building; see README.md.
BUILD ?= build
DHMAP = $(BUILD)/tools/dhmap/dhmap
CAPTURE = tests/data/captures/cnn_xnnpack
PACKAGES = gcc libc6-dev meson ninja-build pkg-config python3 libcjson-dev libyaml-dev uthash-dev \
	libxxhash-dev libzip-dev libexpat1-dev zlib1g-dev libcmocka-dev python3-dev procps

.PHONY: all setup demo test interop wheel bench coverage clean

all: setup
	@meson compile -C $(BUILD)

setup:
	@.ci/packages $(PACKAGES)
	@test -f $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)

demo: setup
	@examples/delegate/demo.sh $(BUILD)
	@cp $(CAPTURE)/model.pte $(BUILD)/demo/ && echo
	$(DHMAP) pack $(BUILD)/demo/model.pte --from $(CAPTURE)/model.etrecord
	$(DHMAP) report $(CAPTURE)/run.etdump --program $(BUILD)/demo/model.pte

test: all
	@meson test -C $(BUILD) --print-errorlogs

interop: all
	tests/runtimes/interop.sh $(DHMAP) $(RUNTIMES)

wheel:
	@tools/wheel/build.sh dist

bench: all
	@.ci/packages time jq xxhash g++ libsimdjson-dev
	@PYTHONPATH=tests/support python3 -B tests/bench/bench.py $(BUILD)
	@$(BUILD)/tests/recorder/bench-recorder

coverage:
	@.ci/packages gcovr
	@$(MAKE) test BUILD=build-coverage MESON_OPTIONS='-Dbuildtype=debug -Db_coverage=true'
	@gcovr --filter lib/ --gcov-ignore-parse-errors --print-summary \
		--output build-coverage/coverage.txt build-coverage

clean:
	rm -rf $(BUILD)
