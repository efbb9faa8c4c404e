# What the studies are. How much to compute (sizes, widths, schedules) is in presets/.
# Any key of either can be set with --config or --configfile. docs/settings.md lists them all.

preset: quick # smoke, quick, full, gpu or paper
seed: 0
studies: [signal_length, network_depth, observer_capacity, search_noise, search_breast] # names under `designs`
repeats: 1 # of the whole study, on fresh training sets; more show the spread that training causes
stop_early: true # a model of yours restores no more test images once its verdict is plain
margin: 0.05 # a change in d' under this share of it counts as none
data_range: 128 # of PSNR and SSIM
observers_trained_on: own # the version that they read; or hr, as a reader who is used to normal images
false_alarm_rate: 0.05 # sets the threshold of an observer trained on hr
device: auto # cpu or gpu; auto takes a GPU where there is one
mixed_precision: true # bfloat16 inside networks, on hardware that has it

background:
  kind: clustered_lumpy
  size: 128 # pixels
  clusters: 150 # mean, in an image
  blobs_per_cluster: 20 # mean
  cluster_sd: 12 # pixels
  long_axis: 5 # pixels; a blob is exp(-alpha r^beta / L), with L the radius of this ellipse
  short_axis: 2 # pixels
  alpha: 2.1
  beta: 0.5
  convention: paper # or kupinski: sub-pixel centres, one angle a cluster, a padded field

tasks:
  rayleigh: # two points, or a line?
    kind: detection
    signal:
      kind: rayleigh
      length: 7 # pixels, where a study does not vary it
      sd: 1.375 # pixels
      amplitude: 1 # the brightest pixel
    degradation:
      kind: blur
      blur_sd: 1.5 # pixels
      downsampling: 1
      sigma_p: 0.013 # the noise variance of a pixel f is sigma_p^2 f + sigma_g^2
      sigma_g: 0.35
      poisson: false # true Poisson counts for the first term
  calcification: # is there a cluster of calcifications?
    kind: detection
    signal:
      kind: calcifications
      contrast: [0.05, 0.06] # c in f (1 + c s)
      file: null # your copy of MaskMC.mat; null for generated stand-ins
    degradation:
      kind: blur
      blur_sd: 1.5
      downsampling: 2
      sigma_p: 0.0001
      sigma_g: 0.001
      poisson: false
  ct_phantom: # is there a faint insert in a water phantom? See docs/ct.md
    kind: detection
    background: {kind: low_contrast}
    signal: {kind: insert, diameter: 5} # mm, where a study does not vary it
    degradation: {kind: ct, dose: 100} # per cent
    crop: 32
  mri_lumpy: # is there a small lesion in lumpy tissue? See docs/mri.md
    kind: detection
    background: {kind: clustered_lumpy, size: 96, clusters: 85} # as dense as the one above
    signal: {kind: gaussian, diameter: 3, contrast: 2}
    degradation: {kind: mri, acceleration: 4, noise_sd: 1}
    crop: 32
  lumpy: # is there a faint spot among a few bright lumps? See docs/ideal-observer.md
    kind: detection
    background: {kind: lumpy, size: 64, lumps: 5, height: 40, sd: 7}
    signal: {kind: gaussian, diameter: 7.064, contrast: 8} # an SD of 3 pixels
    degradation: {kind: blur, blur_sd: 0.5, sigma_p: 0, sigma_g: 20, hr_noise: false}
  search_noise: # is there a lesion, anywhere in power-law noise?
    kind: search
    background:
      kind: power_law
      exponent: 2.8
      mean: 128
      sd: 30 # in a field of the reference size
      reference_size: [820, 1024] # rows, columns
    signal: calcification # or mass, or either; where a study does not vary it
    lesions: # diameters in pixels
      calcification: {shape: disc, diameter: 6, amplitude: 3.5, dprime: null, matched_pc: 0.60}
      mass: {shape: gaussian, diameter: 25, amplitude: 40, dprime: null, matched_pc: 0.77}
    degradation: {kind: blur, blur_sd: 1.5, downsampling: 1, sigma_p: 0, sigma_g: 0, poisson: false} # hr is the field itself
    pixels_per_degree: 45
  search_breast: # the same, in tomosynthesis slices of a stand-in phantom
    kind: search
    background: # or your own: a label_volume, or slices; see docs/search.md
      kind: breast_phantom
      compartments: 400
      views: 15
      half_angle: 7.5 # degrees
      source_height: 700 # mm
      photons: 1.0e+6 # a square millimetre and view, without the breast
      electronic_noise: 10 # photons a pixel
    signal: calcification
    lesions: # diameters in mm; each gets the contrast at which the CHO, told the location, has this d'
      calcification: {shape: sphere, diameter: 0.4, amplitude: null, dprime: 6, matched_pc: null}
      mass: {shape: sphere, diameter: 7, amplitude: null, dprime: 6, matched_pc: null}
    degradation: {kind: blur, blur_sd: 1.5, downsampling: 1, sigma_p: 0, sigma_g: 0, poisson: false}
    pixels_per_degree: 45

restorers: # or your own: see docs/own-models.md
  bicubic: {kind: bicubic} # this and wiener are in no study by default
  wiener: {kind: wiener, kernel: 15}
  gaussian: {kind: gaussian}
  sense: {kind: sense}
  unet: {kind: unet}
  srcnn:
    kind: srcnn
    layers: 3 # where a study does not vary it
    first_kernel: 9 # pixels
    kernel: 5 # pixels
  srgan:
    kind: srgan
    training:
      adversarial:
        weight: 1 # the generator's loss is MSE + weight * adversarial loss, with the MSE in raw grey levels

observers:
  hotelling: # in no study by default
    kind: hotelling
  rho:
    kind: regularised_hotelling
    smallest_lambda: 1.0e-9 # as a share of the largest singular value
    lambdas_per_decade: 2
  cho:
    kind: gabor_cho
    frequencies: [0.01171875, 0.0234375, 0.046875, 0.09375, 0.1875, 0.375] # cycles a pixel: 3/256 to 3/8
    orientations: 5
  lg_cho: {kind: laguerre_gauss_cho} # for this and the next three, see docs/own-images.md
  dog_cho: {kind: dog_cho}
  npw: {kind: npw}
  npwe: {kind: npwe}
  ideal: {kind: ideal} # it reads the measurement, wherever it is known
  resnet:
    kind: resnet
    head: dense # the signal is in a known place
    start: rho # the network learns what to add to this observer
    training:
      redraw_noise: true
      flips: false

search_observers:
  ideal: {kind: prewhitening, pooling: mean} # the mean likelihood ratio over locations
  ideal_max: {kind: prewhitening, pooling: max} # the search paper's
  npwe: {kind: npwe, alpha: 1.4, beta: 0.013, gamma: 2.6}
  cho: {kind: scanning_cho, frequencies: [0.5, 1, 2, 4, 8, 16], orientations: 8} # cycles a degree
  convnet: {kind: convnet, filters: 16}
  mask_rcnn:
    kind: mask_rcnn
    backbone: timm/resnet50.a1_in1k # ImageNet weights from Hugging Face; or a local .safetensors file; or random

# A study is every combination of its images, its observers and its variables (`vary`). The presets add what is not here.
designs:
  signal_length:
    task: rayleigh
  network_depth:
    task: rayleigh
    images: [lr, srcnn]
    observers: [rho, cho]
  observer_capacity:
    task: calcification
    observers: [resnet]
    settings: # for this study alone
      observers:
        resnet:
          head: pooled # the signal may be anywhere
          start: null
          training:
            redraw_noise: false
            flips: true
  search_noise:
    task: search_noise
    images: [hr]
    vary: {signal: [calcification, mass]}
  search_breast:
    task: search_breast
    images: [hr]
    vary: {signal: [calcification, mass]}
  search_restored: # in neither paper: a restorer before the observers of search_noise
    task: search_noise
    images: [hr, lr, srcnn]
    observers: [ideal, cho, npwe, convnet]
    vary: {signal: [calcification, mass]}
    settings:
      tasks:
        search_noise:
          degradation: {sigma_g: 1} # without noise, blur could be undone exactly
          lesions: {calcification: {amplitude: 6}}
  task_aware: # in neither paper: SRCNN trained for detection as well as MSE
    task: rayleigh
    images: [hr, lr, lr_wide, srcnn]
    observers: [cho, rho, resnet]
    vary: {trained_on: [own, hr]}
    settings:
      restorers: {srcnn: {detection: {weight: 0, observer: cho}}}
  distribution_shift: # in neither paper: SRCNN on images unlike those that it was trained on
    task: rayleigh
    images: [hr, lr, srcnn]
    observers: [cho]
    vary: {trained_on: [own, hr]}
    shifts:
      less_blur: {tasks: {rayleigh: {degradation: {blur_sd: 1}}}}
      more_blur: {tasks: {rayleigh: {degradation: {blur_sd: 2}}}}
      double_noise: {tasks: {rayleigh: {degradation: {sigma_p: 0.026, sigma_g: 0.7}}}}
      longer_lumps: {background: {long_axis: 8}}
      longer_signal: {tasks: {rayleigh: {signal: {length: 9}}}}
  ct_dose: # in neither paper: how much dose does a denoiser save?
    task: ct_phantom
    images: [fbp, gaussian, unet]
    observers: [lg_cho, npw, npwe]
    settings: {data_range: 400} # HU: a soft-tissue window
  mri_acceleration: # in neither paper: how far can a scan be accelerated?
    task: mri_lumpy
    images: [zero_filled, sense, unet]
    observers: [lg_cho, npw, npwe]
  ideal_observer: # in neither paper: who gains from restoration, under the ceiling that nobody passes?
    task: lumpy
    images: [lr, unet]
    observers: [hotelling, lg_cho, resnet, ideal]
    settings:
      observers:
        resnet: {start: null, stride: 4} # it learns from the images alone
