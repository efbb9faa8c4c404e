# Every figure at the paper's test sizes, on one large GPU: shorter training, and fewer networks in the sweeps.
# Counts of images are of both classes together.

tasks:
  rayleigh: {crop: 64, validation_images: 8000, test_images: 40000, fidelity_images: 40000, stored_training_images: 0}
  calcification: {crop: 128, validation_images: 4000, test_images: 40000, fidelity_images: 40000, stored_training_images: 0}

restorers:
  srcnn:
    filters: 32
    training: &restorer_training
      images: 5000
      validation_images: 500
      patch: 48
      batch: 100
      steps: 1500
      learning_rate: 0.002
      cosine_decay: true
      validate_every: 250
      patience: 4
  srgan:
    blocks: 4
    filters: 32
    training:
      <<: *restorer_training
      images: 20000
      steps: 1000
      adversarial: {steps: 500, learning_rate: 0.0001, filters: 16}

linear_training: {images: 150000, mean_difference: twins, twins: 5000, validation_images: 8000}

observers:
  rho: {largest_lambda: 1.0e-2}
  resnet:
    blocks: [2, 4]
    stride: 2
    filters: 32
    training:
      images: 100000
      validation_images: 8000
      batch: 250
      steps: 300
      learning_rate: 0.001
      cosine_decay: true
      validate_every: 100
      patience: 3

designs:
  signal_length:
    vary: {signal_length: [5, 6, 7, 8, 9]}
  network_depth:
    vary: {layers: [2, 3, 4, 6, 8]}
  observer_capacity:
    vary: {blocks: [2, 4, 8], training_images: [5000, 20000, 50000]}
    settings:
      restorers:
        srcnn:
          training: {images: 40000, steps: 4000, validate_every: 500}
      observers:
        resnet:
          training: {validation_images: 4000, batch: 125, steps: 1000, learning_rate: 0.003, validate_every: 200}

jobs: {threads: 2, memory_mb: 8000, minutes: 30, steps_per_job: 4, shard_images: 10000, stored_training_backgrounds: 0}
