# A first real result on two cores: fewer conditions, narrower networks, smaller crops.
# Counts of images are of both classes together.

trainings: {observers: 2, restorers: 2}

tasks:
  rayleigh: {crop: 32, twins: true, validation_images: 2000, test_images: 5500, fidelity_images: 250, stored_training_images: 0}
  calcification: {crop: 128, twins: true, validation_images: 500, test_images: 2000, fidelity_images: 250, stored_training_images: 2000}
  ct_phantom: {background: {size: 64}, twins: true, validation_images: 4000, test_images: 1000, fidelity_images: 100, stored_training_images: 0}
  mri_lumpy: {twins: true, validation_images: 4000, test_images: 2000, fidelity_images: 100, stored_training_images: 0}
  lumpy: {crop: 48, twins: true, validation_images: 2000, test_images: 5500, fidelity_images: 250, stored_training_images: 0}
  search_noise:
    background: {height: 128, width: 128}
    margin: 24
    template_size: 128
    training_images: 2000
    validation_images: 600
    test_images: 2000
    fidelity_images: 250
  search_breast:
    background: {height: 576, width: 256, pixel: 0.35, voxel: 0.45, slices: 8}
    margin: 12
    template_size: 96
    training_images: 96
    validation_images: 96
    test_images: 192
    fidelity_images: 16

restorers:
  srcnn:
    filters: 16
    training: &restorer_training
      images: 1000
      validation_images: 100
      patch: 24
      batch: 20
      steps: 450
      learning_rate: 0.003
      cosine_decay: true
      validate_every: 225
      patience: 3
  srgan:
    blocks: 1
    filters: 16
    training:
      <<: *restorer_training
      steps: 400
      adversarial: {steps: 100, learning_rate: 0.0003, filters: 8}
  unet:
    filters: 16
    training: {<<: *restorer_training, patch: 32, batch: 16, steps: 400, learning_rate: 0.002, validate_every: 100}

linear_training: {images: 11000, mean_difference: twins, twins: 500, validation_images: 2000}

observers:
  rho: {largest_lambda: 1.0e-2}
  resnet:
    blocks: [1, 2]
    filters: 16
    stride: 2
    training:
      images: 4000
      validation_images: 2000
      batch: 50
      steps: 80
      learning_rate: 0.003
      cosine_decay: true
      validate_every: 40
      patience: 2

search_observers:
  convnet:
    most_images: 600
    training:
      images: 20000
      validation_images: 100
      patch: 64
      gains: [1, 1.5]
      batch: 12
      steps: 300
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 100
      patience: 5
  mask_rcnn:
    regions: 32
    most_images: 200
    training:
      images: 2000
      validation_images: 20
      patch: 96
      gains: [1, 4]
      batch: 4
      stages: [{layers: heads, steps: 50, learning_rate: 0.001}, {layers: all, steps: 150, learning_rate: 0.0002}]
      optimiser: adam
      cosine_decay: true
      validate_every: 50
      patience: 4

designs:
  signal_length:
    images: [hr, lr, srcnn]
    observers: [rho, cho]
    vary: {signal_length: [7, 9]}
  network_depth:
    vary: {layers: [2, 3]}
  observer_capacity:
    images: [lr, srcnn]
    vary: {blocks: [2], training_images: [1000]}
    settings:
      observers:
        resnet:
          stride: 4
          training: {validation_images: 500, batch: 25, steps: 300, learning_rate: 0.005, validate_every: 150}
  task_aware:
    vary: {detection_weight: [0, 0.1, 1, 10]}
    settings:
      restorers:
        srcnn:
          detection: {images: 16000, validation_images: 1000, steps: 80, learning_rate: 0.001, validate_every: 20, patience: 3}
  distribution_shift:
    settings:
      tasks: {rayleigh: {test_images: 4000}}
      linear_training: {images: 8000}
  ct_dose:
    vary: {insert: [3, 5, 7, 10], dose: [12.5, 25, 50, 100]}
  mri_acceleration:
    vary: {acceleration: [1, 1.5, 2, 3, 4, 6]}
  ideal_observer:
    settings:
      linear_training: {images: 32000}
      observers:
        resnet:
          blocks: [2]
          training: {images: 75000, steps: 1500, learning_rate: 0.005, validate_every: 500}
  search_noise:
    observers: [ideal, ideal_max, cho, npwe, convnet]
  search_breast:
    observers: [cho, convnet]

jobs: {threads: 1, memory_mb: 2000, minutes: 20, per_gpu: 2, shard_images: 2750, stored_training_backgrounds: 16000}
