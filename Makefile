# Each target builds .venv on first use. Pass Snakemake's options as: make run ARGS="--config preset=gpu"
PYTHON ?= python3
PRESET ?= full
BIN := .venv/bin
# Each process has one thread. The tests of one file share their fixtures, so they stay together.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --dist loadfile --no-loadscope-reorder
READY := .venv/.ready

.PHONY: run test test-slow lint bench checks gpu-check docs reference publish

run: $(READY)
	$(BIN)/dprime run $(ARGS)

test: $(READY)
	$(PYTEST) --numprocesses 2

# The third process is for the test through Slurm, which mostly waits.
test-slow: $(READY)
	$(PYTEST) --numprocesses 3 -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: $(READY)
	@$(BIN)/python benchmarks/speed.py $(ARGS)

# Whether intervals and verdicts keep their error rates, and simulations their reference values. It takes hours.
CHECKS := coverage neighbours verdicts identity dose_coverage ct_checks ideal reruns
checks: $(READY)
	set -e; for check in $(CHECKS); do $(BIN)/python benchmarks/$$check.py; done

gpu-check: $(READY)
	@$(BIN)/python benchmarks/gpu_check.py $(ARGS)

docs: $(READY)
	$(BIN)/mkdocs build

# Rewrites the pages that are made from others: the settings from the code, and the notebook from its guide.
reference: $(READY)
	$(BIN)/python -m dprime.workflow.config.reference > docs/settings.md
	$(BIN)/jupytext --quiet --update --to ipynb docs/guides/training-loop.md

STUDIES := signal_length,network_depth,observer_capacity,search_noise,search_breast,search_restored,task_aware,distribution_shift,ct_dose,mri_acceleration,ideal_observer
# SETTINGS has any further ones, such as: make publish SETTINGS=seed=1
publish: $(READY)
	$(BIN)/dprime run --config preset=$(PRESET) 'studies=[$(STUDIES)]' $(SETTINGS)
	rm -rf results/reference && mkdir -p results/reference/figures
	cp -r results/$(PRESET)/tables results/$(PRESET)/provenance.json results/reference/
	cp results/$(PRESET)/figures/*.png results/reference/figures/

$(READY): pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable '.[dev]'
	touch $@
