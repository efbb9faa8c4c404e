"""The function behind each stage. A stage's outputs lie in a folder of its name."""

STAGES = {
    "backgrounds": "dprime.stages.backgrounds:draw_backgrounds",
    "measured": "dprime.stages.images:store_images",
    "restorers": "dprime.stages.restorers:train_restorer",
    "restored": "dprime.stages.images:store_images",
    "linear_observers": "dprime.stages.linear_observers:train_linear_observers",
    "network_observers": "dprime.stages.network_observers:train_network_observers",
    "scores": "dprime.stages.scores:score_test_cases",
    "studies": "dprime.stages.tables:tabulate_study",
    "figures": "dprime.stages.figures:draw_figure",
}
