from importlib import metadata


def test_a_wheel_gives_its_licence_with_those_of_the_code_inside_it(script):
    numpy = script("licences").wheel_component(metadata.distribution("numpy"))
    assert "BSD-3-Clause" in numpy.licence
    assert any("NumPy Developers" in text.read_text("utf-8") for text in numpy.texts)
    assert any("pocketfft" in text.parts for text in numpy.texts)


def test_a_module_named_licenses_is_not_taken_for_a_licence(script):
    packaging = script("licences").wheel_component(metadata.distribution("packaging"))
    assert {text.name for text in packaging.texts} == {"LICENSE", "LICENSE.APACHE", "LICENSE.BSD"}
