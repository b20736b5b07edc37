# SPDX-License-Identifier: GPL-2.0
# The stand-in provider, and the programs that tests/host/run*.bats run on it.

STANDIN := $(BUILD)/standin
STANDIN_FLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -pthread -fPIC -Wall -Wextra -Werror \
	-Wno-unused-parameter -Wno-missing-field-initializers -Itests/standin -Itests/standin/programs \
	-Itests/record -Iuser/preload -Ikmod
standin-objects := $(patsubst tests/standin/%.c,$(STANDIN)/%.o,$(wildcard tests/standin/*.c))
scenes-objects := $(patsubst tests/standin/%.c,$(STANDIN)/%.o, \
	$(filter-out %/loader.c,$(wildcard tests/standin/programs/*.c)))

$(STANDIN)/%.o: tests/standin/%.c
	@mkdir -p $(@D)
	$(CC) $(STANDIN_FLAGS) -MMD -MP -c $< -o $@

$(standin-objects): STANDIN_FLAGS += -fvisibility=hidden

# Each file is a device, with functions of its own.
$(STANDIN)/libstandin0.so $(STANDIN)/libstandin1.so: $(standin-objects)
	$(CC) -shared -Wl,-z,defs $^ -libverbs -o $@

$(STANDIN)/standin%/ports/1/lid:
	@mkdir -p $(@D)
	echo 0x$$(($* + 1)) >$@

$(STANDIN)/scenes: $(scenes-objects)
	$(CC) $^ -libverbs -o $@

# ASan's runtime checks the order of libraries, and replaces malloc(), dlopen() and mmap().
$(STANDIN)/scenes-asan: $(scenes-objects)
	$(CC) -fsanitize=address $^ -libverbs -o $@

$(STANDIN)/libscenes.so: $(scenes-objects)
	$(CC) -shared $^ -libverbs -o $@

$(STANDIN)/scenes-linked: $(STANDIN)/libscenes.so
	$(CC) -L$(STANDIN) -lscenes -Wl,-rpath,'$$ORIGIN' -o $@

$(STANDIN)/loader: $(STANDIN)/programs/loader.o
	$(CC) $^ -o $@

$(STANDIN)/queue: tests/standin/programs/queue.cc $(STANDIN)/libscenes.so
	$(CXX) -O2 -g $< -L$(STANDIN) -lscenes -Wl,-rpath,'$$ORIGIN' -o $@

.PHONY: standin
standin: $(addprefix $(STANDIN)/,libstandin0.so libstandin1.so scenes scenes-asan scenes-linked \
	loader queue standin0/ports/1/lid standin1/ports/1/lid)

-include $(wildcard $(STANDIN)/*.d $(STANDIN)/*/*.d)
