import locale
from concurrent.futures import ThreadPoolExecutor

import h5py
import imagecodecs
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
import zarr
from PIL import Image
from scipy.io import savemat

from dprime.errors import DprimeError
from dprime.evaluation.settings import StackFile
from dprime.io.image_files import open_stack, stack_files

IMAGES = np.random.default_rng(0).integers(0, 4000, (12, 16, 16)).astype(np.uint16)
HEADER = "ObjectType = Image\nNDims = 3\nDimSize = 16 16 12\nElementType = MET_SHORT\nElementByteOrderMSB = True\n"


def write_hdf5(path, images):
    with h5py.File(path, "w") as file:
        file["group/images"], file["dose"] = images, [1, 2]


def write_mat73(path, images):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["images"] = np.moveaxis(images, 0, -1).T


def write_each(path, images, suffix, write):
    path.mkdir()
    for number, image in enumerate(images):
        write(path / f"image{number}{suffix}", image)  # image10 sorts before image2 as text


def write_pattern(path, images):
    for number, image in enumerate(images, 1):
        image.astype(">i2").tofile(path.parent / f"slice_{number:03}.raw")
    path.write_text(f"{HEADER}ElementDataFile = slice_%03d.raw 1 12 1\n")


def write_dicom(path, images, series="1.2.3", kernel="soft"):
    """File names and instance numbers run against the positions, and each slice has its own intercept."""
    path.mkdir(exist_ok=True)
    for number, values in enumerate(images):
        image = sitk.GetImageFromArray(values[None].astype(np.float64))
        image.SetSpacing((0.5, 0.5, 1))
        tags = {"0008|0060": "CT", "0020|000e": series, "0020|0013": str(99 - number), "0028|0030": "0.5\\0.5"}
        tags |= {"0020|0032": f"0\\0\\{number - 3}", "0020|0037": "1\\0\\0\\0\\1\\0"}
        tags |= {"0008|103e": kernel, "0028|1052": str(-1000 - number), "0028|1053": "0.5"}
        tags |= {"0028|0100": "16", "0028|0101": "16", "0028|0102": "15", "0028|0103": "1"}
        for key, value in tags.items():
            image.SetMetaData(key, value)
        writer = sitk.ImageFileWriter()
        writer.KeepOriginalImageUIDOn()
        writer.SetImageIO("GDCMImageIO")
        writer.SetFileName(str(path / f"IM{series[-1]}{7 * number % 12}"))
        before = locale.setlocale(locale.LC_ALL)
        writer.Execute(image)
        locale.setlocale(locale.LC_ALL, before)  # the writer leaves the process in ASCII


def write_png(path, channels):
    path.write_bytes(imagecodecs.png_encode(np.stack(channels, -1)))


def write_itk(path, images, packed=False):
    sitk.WriteImage(sitk.GetImageFromArray(images), path, packed)


WRITERS = {
    "a.npy": np.save,
    "channel.npy": lambda path, images: np.save(path, images[:, None]),
    "a.npz": lambda path, images: np.savez_compressed(path, images=images, dose=1),
    "columns.npz": lambda path, images: np.savez(path, images=np.asfortranarray(images)),
    "a.zarr": lambda path, images: zarr.save_array(path, images),
    "group.zarr": lambda path, images: zarr.save_group(path, images=images),
    "a.h5": write_hdf5,
    "v5.mat": lambda path, images: savemat(path, {"images": np.moveaxis(images, 0, -1), "dose": 1}),
    "v73.mat": write_mat73,
    "a.mhd": write_itk,
    "a.mha": write_itk,
    "packed.mha": lambda path, images: write_itk(path, images, True),
    "pattern.mhd": write_pattern,
    "a.nii": write_itk,
    "a.nii.gz": lambda path, images: nibabel.save(nibabel.Nifti1Image(images.T, np.eye(4)), path),
    "dicom": write_dicom,
    "a.tif": tifffile.imwrite,
    "imagej.tif": lambda path, images: tifffile.imwrite(path, images, imagej=True),
    "pages.tif": lambda path, images: [tifffile.imwrite(path, image, append=True) for image in images],
    "lzw.tif": lambda path, images: tifffile.imwrite(path, images, compression="lzw"),
    "appended.tif": lambda path, images: [
        tifffile.imwrite(path, part[:, None], append=True) for part in np.split(images, 2)
    ],
    "planes.tif": lambda path, images: [
        tifffile.imwrite(path, part, append=True, photometric="rgb", planarconfig="separate")
        for part in np.split(images, 3)
    ],
    "grey_rgb.tif": lambda path, images: tifffile.imwrite(path, np.stack([images] * 3, -1), photometric="rgb"),
    "white.tif": lambda path, images: tifffile.imwrite(path, 65535 - images, photometric="miniswhite"),
    "signed.tif": lambda path, images: tifffile.imwrite(
        path, images + 32768, imagej=True, metadata={"cf": 0, "c0": -32768, "c1": 1}
    ),
    "upside_down.tif": lambda path, images: tifffile.imwrite(path, images[:, ::-1], extratags=[(274, "H", 1, 4)]),
    "rgb_pngs": lambda path, images: write_each(path, images, ".png", lambda to, image: write_png(to, [image] * 3)),
    "alpha_pngs": lambda path, images: write_each(
        path, images, ".png", lambda to, image: write_png(to, [image, ~image])
    ),
    "tiffs": lambda path, images: write_each(path, images, ".TIF", tifffile.imwrite),
    "pngs": lambda path, images: write_each(path, images, ".png", lambda to, image: Image.fromarray(image).save(to)),
    "a.raw": lambda path, images: images.astype(">u2").tofile(path),
}


def opened(path):
    return open_stack(path, shape=(16, 16), dtype=">u2")


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_images(tmp_path, name):
    WRITERS[name](tmp_path / name, IMAGES)
    stack = opened(tmp_path / name)
    assert (len(stack), stack.shape, stack.pixel) == (12, (16, 16), 0.5 if name == "dicom" else None)
    for start, stop in [(0, 12), (5, 6), (3, 99), (0, 2), (12, 12)]:
        np.testing.assert_array_equal(stack.read(start, stop), IMAGES[start:stop].astype(np.float32), strict=True)
    assert {*stack_files(tmp_path / name)} == {file for file in tmp_path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("share", [0.1, 0.55, 0.9])
@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_gets_one_line_that_names_it(tmp_path, capfd, name, share):
    WRITERS[name](tmp_path / name, IMAGES)
    files = [file for file in stack_files(tmp_path / name) if file.suffix not in (".mhd", ".json")]
    file = files[len(files) // 2]
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(DprimeError, match=name) as error:
        list(opened(tmp_path / name).parts())
    assert "\n" not in str(error.value) and not capfd.readouterr().err


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.zarr", "a.h5", "v5.mat", "v73.mat", "a.mha", "a.nii", "a.tif"])
def test_a_nan_is_refused_by_its_place(tmp_path, name):
    images = IMAGES.astype(np.float32)
    images[7, 2, 3] = np.nan
    WRITERS[name](tmp_path / name, images)
    with pytest.raises(DprimeError, match=f"{name}: image 7, row 2, column 3"):
        open_stack(tmp_path / name).read(4, 12)


@pytest.mark.parametrize("shape", [(8, 8, 8), (8, 8, 20), (20, 8, 9)])
def test_an_ambiguous_case_axis_is_asked_about(tmp_path, shape):
    np.save(tmp_path / "a.npy", values := np.random.default_rng(0).random(shape, np.float32))
    with pytest.raises(DprimeError, match="Which axis counts the cases"):
        open_stack(tmp_path / "a.npy")
    for axis in (0, 1, -1):
        stack = open_stack(tmp_path / "a.npy", case_axis=axis)
        np.testing.assert_array_equal(stack.read(2, 5), np.moveaxis(values, axis, 0)[2:5])


def test_a_mat_file_that_seems_to_have_its_cases_first_is_asked_about(tmp_path):
    savemat(tmp_path / "a.mat", {"images": IMAGES})
    with pytest.raises(DprimeError, match="0 for 12 cases, or 2 for 16"):
        open_stack(tmp_path / "a.mat")


def test_one_of_several_datasets_or_series_must_be_named(tmp_path):
    np.savez(tmp_path / "a.npz", absent=IMAGES, present=IMAGES + 1)
    write_dicom(tmp_path / "dicom", IMAGES)
    write_dicom(tmp_path / "dicom", IMAGES + 1, series="1.2.4", kernel="sharp")
    for path, name in [(tmp_path / "a.npz", "present"), (tmp_path / "dicom", "1.2.4")]:
        with pytest.raises(DprimeError, match=rf"is meant\? Name one.*{name} (sharp )?\(12, 16, 16\)"):
            open_stack(path)
        file = StackFile.model_validate(f"{path}:{name}")
        np.testing.assert_array_equal(open_stack(**dict(file)).read(0, 12), IMAGES + 1)


@pytest.mark.parametrize("name", ["a.mha", "a.mhd", "packed.mha", "a.npz", "a.tif", "a.nii.gz", "a.h5", "dicom"])
def test_threads_read_what_one_thread_does(tmp_path, name):
    WRITERS[name](tmp_path / name, IMAGES)
    stack, numbers = opened(tmp_path / name), np.random.default_rng(0).integers(12, size=200).tolist()
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(lambda n: stack.read(n, n + 1)[0], numbers)), IMAGES[numbers])


def test_images_that_were_never_written_are_not_read_as_zeros(tmp_path):
    for name, options in (("chunked.h5", {"chunks": (1, 16, 16)}), ("plain.h5", {})):
        with h5py.File(tmp_path / name, "w") as file:
            file.create_dataset("images", IMAGES.shape, "f4", **options)[:9] = IMAGES[:9]
    sharded = zarr.create_array(
        tmp_path / "a.zarr", shape=IMAGES.shape, dtype="f4", chunks=(1, 16, 16), shards=(6, 16, 16)
    )
    sharded[:9] = IMAGES[:9]
    for name in ("chunked.h5", "plain.h5", "a.zarr"):
        with pytest.raises(DprimeError, match=r"(not|never) written"):
            open_stack(tmp_path / name).read(0, 12)


def test_values_that_are_no_grey_levels_are_refused(tmp_path):
    for name in ("complex.mha", "complex.nrrd", "complex.nii"):
        write_itk(tmp_path / name, IMAGES.astype(np.complex64))
        with pytest.raises(DprimeError, match="save a magnitude"):
            open_stack(tmp_path / name).read(0, 1)
    palette = np.tile(np.random.default_rng(0).permutation(256) * 257, (3, 1)).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", IMAGES[0].astype(np.uint8), colormap=palette)
    with pytest.raises(DprimeError, match="indices into a palette"):
        open_stack(tmp_path / "a.tif")


def test_pixel_sizes_are_in_millimetres_whatever_unit_the_file_has(tmp_path):
    for unit, size in (("micron", 50), ("meter", 5e-5), ("mm", 0.05)):
        image = nibabel.Nifti1Image(IMAGES.T, np.diag([size] * 3 + [1]))
        image.header.set_xyzt_units(unit)
        nibabel.save(image, tmp_path / f"{unit}.nii")
    tifffile.imwrite(tmp_path / "imagej.tif", IMAGES, imagej=True, resolution=(0.02, 0.02), metadata={"unit": "um"})
    tifffile.imwrite(tmp_path / "cm.tif", IMAGES, resolution=(200, 200), resolutionunit="centimeter")
    tifffile.imwrite(tmp_path / "a.ome.tif", IMAGES, metadata={"axes": "ZYX", "PhysicalSizeX": 50, "PhysicalSizeY": 50})
    for path in tmp_path.iterdir():
        assert open_stack(path).pixel == 0.05, path.name
        np.testing.assert_array_equal(open_stack(path).read(0, 12), IMAGES)  # an affine of sizes alone turns nothing


@pytest.mark.parametrize("slices", ["3:9", "::-1", "10:2:-3", ":5", "7:"])
def test_a_range_of_slices_is_pythons(tmp_path, slices):
    np.save(tmp_path / "a.npy", IMAGES)
    stack = open_stack(**dict(StackFile.model_validate(f"{tmp_path}/a.npy[{slices}]")))
    np.testing.assert_array_equal(stack.read(0, 99), eval(f"IMAGES[{slices}]"))


def test_slices_are_chosen_within_each_volume_and_must_be_there(tmp_path):
    write_each(tmp_path / "cubes", IMAGES.reshape(4, 3, 16, 16), ".mha", write_itk)
    np.testing.assert_array_equal(open_stack(tmp_path / "cubes", slices="middle").read(0, 9), IMAGES[1::3])
    for slices, message in (("3", "not among its 3"), ("1:4", "not among its 3"), ("1-2", "such as 10:40")):
        with pytest.raises(DprimeError, match=message):
            open_stack(tmp_path / "cubes", slices=slices)


def test_a_lost_zarr_chunk_is_not_read_as_blank(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=IMAGES, chunks=(4, 16, 16))
    (tmp_path / "a.zarr/c/1/0/0").unlink()
    with pytest.raises(DprimeError, match="lacks 1 of its 3 chunks"):
        open_stack(tmp_path / "a.zarr")


def test_a_folder_of_pictures_must_be_one_grey_set(tmp_path):
    grey = (IMAGES[0] // 16).astype(np.uint8)
    Image.fromarray(grey).convert("RGBA").save(tmp_path / "1.png")
    (tmp_path / "notes.txt").write_text("dose 1")
    np.testing.assert_array_equal(open_stack(tmp_path).read(0, 1)[0], grey)
    for picture, message in [(grey[:9], "2.png has images of"), (np.dstack([grey, grey.T, grey]), "2.png: .* colour")]:
        Image.fromarray(picture).save(tmp_path / "2.png")
        with pytest.raises(DprimeError, match=message):
            open_stack(tmp_path).read(0, 2)
    np.save(tmp_path / "3.npy", grey)
    with pytest.raises(DprimeError, match="mixes formats"):
        open_stack(tmp_path)
