# For tests: every rule runs, at sizes too small for its numbers to mean anything.

trainings: {observers: 1, restorers: 1}

tasks:
  rayleigh: {crop: 16, twins: true, validation_images: 250, test_images: 1000, fidelity_images: 10, stored_training_images: 0}
  calcification: {crop: 32, twins: true, validation_images: 100, test_images: 100, fidelity_images: 10, stored_training_images: 100}
  ct_phantom: {background: {size: 32}, twins: true, validation_images: 250, test_images: 1000, fidelity_images: 10, stored_training_images: 0}
  mri_lumpy: {twins: true, validation_images: 250, test_images: 1000, fidelity_images: 10, stored_training_images: 0}
  lumpy: {crop: 16, twins: true, validation_images: 250, test_images: 100, fidelity_images: 10, stored_training_images: 0}
  search_noise:
    background: {height: 64, width: 64}
    margin: 12
    template_size: 32
    training_images: 250
    validation_images: 100
    test_images: 100
    fidelity_images: 10
  search_breast:
    background: {height: 160, width: 80, pixel: 1.2, voxel: 1.5, slices: 8}
    margin: 4
    template_size: 32
    training_images: 16
    validation_images: 16
    test_images: 24
    fidelity_images: 4

restorers:
  srcnn:
    filters: 8
    training: &restorer_training
      images: 100
      validation_images: 10
      patch: 16
      batch: 10
      steps: 60
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 30
      patience: 2
  srgan:
    blocks: 1
    filters: 8
    training:
      <<: *restorer_training
      adversarial: {steps: 4, learning_rate: 0.0003, filters: 2}
  unet: {levels: 1, filters: 4, training: *restorer_training}

linear_training: {images: 1000, mean_difference: twins, twins: 50, validation_images: 250}

observers:
  rho: {largest_lambda: 1.0e-2}
  resnet:
    blocks: [1]
    filters: 4
    stride: 2
    training:
      images: 100
      validation_images: 100
      batch: 20
      steps: 4
      learning_rate: 0.001
      cosine_decay: true
      validate_every: 4
      patience: 2

search_observers:
  convnet:
    training:
      images: 250
      validation_images: 20
      patch: 32
      gains: [1, 1.5]
      batch: 10
      steps: 20
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 10
      patience: 5
  mask_rcnn:
    regions: 8
    most_images: 8
    training:
      images: 8
      validation_images: 4
      patch: 64
      gains: [1, 4]
      batch: 2
      stages: [{layers: heads, steps: 1, learning_rate: 0.0001}, {layers: all, steps: 1, learning_rate: 0.0001}]
      optimiser: adam
      cosine_decay: true
      validate_every: 1
      patience: 4

designs:
  signal_length:
    images: [hr, lr, srcnn, srgan]
    observers: [rho, cho, resnet]
    vary: {signal_length: [7]}
  network_depth:
    vary: {layers: [2, 3]}
  observer_capacity:
    images: [hr, lr, srcnn]
    vary: {blocks: [1, 2], training_images: [100]}
  task_aware:
    vary: {detection_weight: [0, 1]}
    settings:
      restorers:
        srcnn:
          detection: {images: 250, validation_images: 250, steps: 2, learning_rate: 0.001, validate_every: 2, patience: 2}
  ct_dose:
    vary: {insert: [5], dose: [25, 100]}
  mri_acceleration:
    vary: {acceleration: [1, 4]}
  search_noise:
    observers: [ideal, ideal_max, cho, npwe, convnet]
  search_breast:
    observers: [cho, convnet]

jobs: {threads: 1, memory_mb: 1500, minutes: 5, per_gpu: 2, shard_images: 1000, stored_training_backgrounds: 1000}
