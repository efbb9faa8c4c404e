# Every point of every figure, at the papers' test sizes, on one large GPU. Training is shorter than in the papers.
# Counts of images are of both classes together.

trainings: {observers: 2, restorers: 2}

tasks:
  rayleigh: {crop: 64, twins: true, validation_images: 8000, test_images: 40000, fidelity_images: 20000, stored_training_images: 0}
  calcification: {crop: 128, twins: true, validation_images: 4000, test_images: 40000, fidelity_images: 20000, stored_training_images: 0}
  ct_phantom: {background: {size: 128}, twins: true, validation_images: 8000, test_images: 10000, fidelity_images: 500, stored_training_images: 0}
  mri_lumpy: {twins: true, validation_images: 8000, test_images: 10000, fidelity_images: 500, stored_training_images: 0}
  lumpy: {crop: 64, twins: true, validation_images: 8000, test_images: 20000, fidelity_images: 1000, stored_training_images: 0}
  search_noise:
    background: {height: 820, width: 1024}
    margin: 32
    template_size: 256
    training_images: 200
    validation_images: 1500
    test_images: 10000
    fidelity_images: 200
  search_breast:
    background: {height: 1440, width: 608, pixel: 0.14, voxel: 0.2, slices: 4}
    margin: 32
    template_size: 192
    training_images: 200
    validation_images: 100
    test_images: 400
    fidelity_images: 52

restorers:
  srcnn:
    filters: 32
    training: &restorer_training
      images: 5000
      validation_images: 500
      patch: 48
      batch: 100
      steps: 800
      learning_rate: 0.002
      cosine_decay: true
      validate_every: 200
      patience: 4
  srgan:
    blocks: 4
    filters: 32
    training:
      <<: *restorer_training
      images: 20000
      steps: 800
      adversarial: {steps: 600, learning_rate: 0.001, filters: 16}
  unet:
    levels: 3
    filters: 32
    training: {<<: *restorer_training, patch: 64, batch: 50, steps: 1500, learning_rate: 0.001}

linear_training: {images: 100000, mean_difference: twins, twins: 5000, validation_images: 8000}

observers:
  rho: {largest_lambda: 1.0e-2}
  resnet:
    blocks: [2]
    stride: 2
    filters: 32
    training:
      images: 100000
      validation_images: 8000
      batch: 125
      steps: 600
      learning_rate: 0.003
      cosine_decay: true
      validate_every: 100
      patience: 6

search_observers:
  convnet:
    training:
      images: 2000
      validation_images: 200
      patch: 128
      gains: [1, 1.5]
      batch: 125
      steps: 1200
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 200
      patience: 5
  mask_rcnn:
    regions: 128
    most_images: 600
    training:
      images: 1000
      validation_images: 100
      patch: 192
      gains: [1, 4]
      batch: 16
      stages: [{layers: heads, steps: 100, learning_rate: 0.001}, {layers: all, steps: 700, learning_rate: 0.0003}]
      optimiser: adam
      cosine_decay: true
      validate_every: 200
      patience: 4

designs:
  signal_length:
    images: [hr, lr, srcnn, srgan]
    observers: [rho, cho, resnet]
    vary: {signal_length: [5, 6, 7, 8, 9]}
  network_depth:
    vary: {layers: [2, 3, 4, 5, 6, 7, 8]}
  observer_capacity:
    images: [hr, lr, srcnn]
    vary: {blocks: [2, 4, 6, 8], training_images: [5000, 10000, 20000, 50000, 100000]}
    cross_at: {blocks: 2, training_images: 50000}
    settings:
      restorers:
        srcnn:
          training: {images: 40000, steps: 2000, validate_every: 500}
      observers:
        resnet:
          training: {validation_images: 4000, batch: 125, steps: 1000, learning_rate: 0.003, validate_every: 200}
  task_aware:
    vary: {detection_weight: [0, 0.03, 0.1, 0.3, 1, 10]}
    settings:
      restorers:
        srcnn:
          detection: {images: 40000, validation_images: 4000, steps: 500, learning_rate: 0.001, validate_every: 100, patience: 3}
  ct_dose:
    vary: {insert: [3, 5, 7, 10], dose: [10, 25, 40, 55, 70, 100]}
  mri_acceleration:
    vary: {acceleration: [1, 1.5, 2, 3, 4, 6, 8]}
  ideal_observer:
    settings:
      observers:
        resnet:
          blocks: [4]
          training: {images: 1000000, steps: 4000, learning_rate: 0.005, validate_every: 1000}
  search_noise:
    observers: [ideal, ideal_max, cho, npwe, convnet, mask_rcnn]
  search_breast:
    observers: [cho, convnet, mask_rcnn]

jobs: {threads: 2, memory_mb: 8000, minutes: 30, per_gpu: 4, shard_images: 10000, stored_training_backgrounds: 100000}
