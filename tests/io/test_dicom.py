"""DICOM as scanners write it, and one orientation whatever the format."""

from itertools import permutations, product

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import Dataset, dcmread, uid

from dprime import ImageBackground, evaluate, open_stack
from dprime.errors import DprimeError

IMAGES = np.random.default_rng(0).integers(0, 4000, (12, 16, 20)).astype(np.uint16)


def item(**attributes):
    (dataset := Dataset()).update(attributes)
    return dataset


def write(path, pixels, *, z=0, compression=None, **attributes):
    path.parent.mkdir(exist_ok=True)
    dataset = item(SOPClassUID=uid.CTImageStorage, SeriesInstanceUID="1.2.3", InstanceNumber=1, PixelSpacing=[0.5, 0.5])
    dataset.update({"ImagePositionPatient": [0, 0, z], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]})
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12)
    dataset.update(attributes)
    if compression:
        dataset.compress(compression)
    dataset.save_as(path, enforce_file_format=True)


def write_series(folder, images, name="", **attributes):
    for z, image in enumerate(images):
        write(folder / f"{name}{7 * z % len(images)}_{z}.dcm", image, z=z, InstanceNumber=99 - z, **attributes)


def read(path, **options):
    return open_stack(path, **options).read(0, 99)


def test_a_slice_that_was_exported_twice_is_read_once_and_a_report_not_at_all(tmp_path):
    write_series(tmp_path, IMAGES)
    write(tmp_path / "again.dcm", IMAGES[4], z=4)
    report = item(SOPClassUID=uid.XRayRadiationDoseSRStorage, SOPInstanceUID="1.2")
    dataset = dcmread(tmp_path / "again.dcm")
    report.file_meta = dataset.file_meta
    report.save_as(tmp_path / "dose.dcm", enforce_file_format=True)
    np.testing.assert_array_equal(read(tmp_path), IMAGES)
    assert len(open_stack(tmp_path).notes) == 2


def test_files_with_one_header_are_in_the_order_of_their_numbers(tmp_path):
    for number, image in enumerate(IMAGES, 1):
        write(tmp_path / f"{number}.dcm", image)
    np.testing.assert_array_equal(read(tmp_path), IMAGES)


def test_each_frame_has_its_own_rescale_and_position(tmp_path):
    order = np.random.default_rng(0).permutation(12)
    groups = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, int(z)])],
            PixelValueTransformationSequence=[item(RescaleSlope=1 + z / 4, RescaleIntercept=-int(z))],
        )
        for z in order
    ]
    shared = [item(PixelMeasuresSequence=[item(PixelSpacing=[0.3, 0.3])])]
    write(
        tmp_path / "a.dcm",
        IMAGES[order],
        PerFrameFunctionalGroupsSequence=groups,
        SharedFunctionalGroupsSequence=shared,
    )
    z = np.arange(12)[:, None, None]
    np.testing.assert_array_equal(read(tmp_path / "a.dcm"), IMAGES * (1 + z / 4) - z)
    assert open_stack(tmp_path / "a.dcm").pixel == 0.3


def test_grey_levels_follow_the_modality_lut_and_are_higher_for_brighter(tmp_path):
    table = (np.arange(4096) ** 1.2).astype("<u2")
    lut = Dataset()
    lut.add_new("LUTDescriptor", "US", [4096, 0, 16])
    lut.add_new("LUTData", "OW", table.tobytes())
    write(tmp_path / "lut.dcm", IMAGES[0], ModalityLUTSequence=[lut], WindowCenter=40, WindowWidth=400)
    np.testing.assert_array_equal(read(tmp_path / "lut.dcm")[0], table[IMAGES[0]])
    write(tmp_path / "inverted.dcm", 4095 - IMAGES[0], PhotometricInterpretation="MONOCHROME1")
    np.testing.assert_array_equal(read(tmp_path / "inverted.dcm")[0], IMAGES[0])


def test_compressed_pixels_are_decoded(tmp_path):
    import gdcm

    write(tmp_path / "rle.dcm", IMAGES[0], compression=uid.RLELossless)
    write(tmp_path / "plain.dcm", IMAGES[0])
    for syntax in ("JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless"):
        reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
        reader.SetFileName(str(tmp_path / "plain.dcm"))
        assert reader.Read()
        change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
        change.SetInput(reader.GetImage())
        assert change.Change()
        writer.SetFileName(str(tmp_path / f"{syntax}.dcm"))
        writer.SetFile(reader.GetFile())
        writer.SetImage(change.GetOutput())
        assert writer.Write() and dcmread(tmp_path / f"{syntax}.dcm").file_meta.TransferSyntaxUID.is_compressed
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read(path)[0], IMAGES[0])


@pytest.mark.parametrize(
    ("keyword", "values", "choice"),
    [
        ("EchoNumbers", (1, 2), "echo=2"),
        ("EchoTime", (10.0, 80.0), "te=80"),
        ("DiffusionBValue", (0.0, 800.0), "b=800"),
        ("ImageType", (["ORIGINAL", "PRIMARY", "M"], ["ORIGINAL", "PRIMARY", "P"]), "type=phase"),
        ("ImageType", (["ORIGINAL", "PRIMARY", "LOCALIZER"], ["ORIGINAL", "PRIMARY", "AXIAL"]), "type=axial"),
        ("ConvolutionKernel", ("B30f", "B70f"), "kernel=b70f"),
    ],
)
def test_two_kinds_of_image_in_one_series_are_never_pooled_unasked(tmp_path, keyword, values, choice):
    for name, images, value in zip("ab", np.split(IMAGES, 2), values, strict=True):
        write_series(tmp_path, images, name, **{keyword: value})
    with pytest.raises(DprimeError, match=f"different kinds.*PATH:{choice.partition('=')[0]}="):
        open_stack(tmp_path)
    np.testing.assert_array_equal(read(tmp_path, dataset=choice), IMAGES[6:])


def test_repeats_of_a_scan_are_one_set_and_other_series_must_be_chosen(tmp_path):
    def write_scan(number, images, **attributes):
        write_series(
            tmp_path, images, f"s{20 - number}_", SeriesInstanceUID=f"1.{number}", SeriesNumber=number, **attributes
        )

    for number, images in zip((8, 9, 10), np.split(IMAGES, 3), strict=True):
        write_scan(number, images, SeriesDescription="Liver, FBP", Exposure=100 + number)
    np.testing.assert_array_equal(read(tmp_path), IMAGES)
    np.testing.assert_array_equal(read(tmp_path, slices="1:3"), IMAGES[[1, 2, 5, 6, 9, 10]])
    write_scan(11, IMAGES[:4] + 1, SeriesDescription="Liver, DL", Exposure=100)
    with pytest.raises(DprimeError, match=r"which series is meant.*11 Liver, DL \(4, 16, 20\)"):
        open_stack(tmp_path)
    for choice, expected in (("liver, fbp", IMAGES), ("*DL", IMAGES[:4] + 1), ("9", IMAGES[4:8]), ("8,9", IMAGES[:8])):
        np.testing.assert_array_equal(read(tmp_path, dataset=choice), expected)
    write_scan(12, IMAGES[:4] + 2, SeriesDescription="Liver, FBP", Exposure=25)
    with pytest.raises(DprimeError, match="which series is meant"):
        open_stack(tmp_path, dataset="Liver, FBP")


def test_slices_of_one_patient_count_as_one_case(tmp_path):
    for label, patient in product(range(2), range(3)):
        own = {"SeriesInstanceUID": f"1.{patient + 1}", "PatientID": f"{label}{patient}"}
        write_series(tmp_path / str(label), IMAGES[6 * label + 2 * patient :][:2], f"p{patient}_", **own)
    result = evaluate(tmp_path / "0", tmp_path / "1", disc=5, observers="npw")
    assert result.scores["images"]["case"].tolist() == np.arange(6).repeat(2).tolist()


def affine():
    """Of IMAGES as axial slices 2 mm apart, in NIfTI's coordinates."""
    return np.array([[-0.5, 0, 0, 30], [0, -0.7, 0, 20], [0, 0, 2, -10], [0, 0, 0, 1]])


@pytest.mark.parametrize(("axes", "signs"), list(product(permutations(range(2)), product((1, -1), repeat=3))))
def test_a_volume_comes_the_same_way_up_however_it_is_stored(tmp_path, axes, signs):
    """NiBabel and ITK store it otherwise, each with the geometry to match."""
    stored = nibabel.Nifti1Image(IMAGES.T, affine()).as_reoriented(np.column_stack([(*axes, 2), signs]))
    nibabel.save(stored, tmp_path / "a.nii.gz")
    volume = sitk.ReadImage(tmp_path / "a.nii.gz")
    for name in ("a.mha", "a.nrrd"):
        sitk.WriteImage(volume, tmp_path / name)
    cosines = np.reshape(volume.GetDirection(), (3, 3)).T[:2].ravel().tolist()
    for z, image in enumerate(sitk.GetArrayFromImage(volume)):
        place = {"ImagePositionPatient": [round(each, 3) for each in volume.TransformIndexToPhysicalPoint((0, 0, z))]}
        spacing = [round(each, 3) for each in volume.GetSpacing()[1::-1]]
        write(tmp_path / f"dicom/{z}.dcm", image, ImageOrientationPatient=cosines, PixelSpacing=spacing, **place)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read(path), IMAGES, path.name)
        assert open_stack(path).spacing == (0.7, 0.5)


def test_backgrounds_stay_as_they_are_stored_so_that_readers_answers_still_join(tmp_path):
    stored = nibabel.Nifti1Image(IMAGES.T, affine()).as_reoriented([[0, 1], [1, -1], [2, -1]])
    nibabel.save(stored, tmp_path / "a.nii")
    np.testing.assert_array_equal(
        ImageBackground(images={"path": tmp_path / "a.nii"}, size=16).stack.read(0, 12), stored.get_fdata().T
    )
